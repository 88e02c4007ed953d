while 1:
 b=m=0;h=[]
 for c in''.join('%-6s'%input()for _ in' '*int(input())):b+=b+(c>'o');m+=m+(c>' ')
 while(b in h)<(len(h)<10)<=b:h+=b,;b=(b*2^b//2^b<<6^b>>6)&m
 print(f"Round {len(h)}: {b and['giveup','repetition'][b in h]or'empty'}, {max(map(c:=int.bit_count,h+[b]))*100//c(m)} percent maximum-fill")