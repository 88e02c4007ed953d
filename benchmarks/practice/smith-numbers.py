s=lambda x:sum(map(int,str(x)))
for n in range(4,10000):
 m=n;d=2;t=0
 while d*d<=m:
  if m%d:d+=1
  else:m//=d;t+=s(d)
 if t and t+s(m)==s(n):print(n)