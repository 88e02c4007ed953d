g,*b=open(0,'rb')
s=b''.join(b);w=len(b[1])
exec("s=bytes(c&58|(434<sum(s[i-w:i][:3]+s[i:i+3]+s[i+w:][:3])<388+c)for i,c in enumerate(s,-1));"*int(g))
print(s.decode())