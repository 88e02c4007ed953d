f=lambda s,*h:(o:='empty'*0**sum(s)or(s in h)*'repetition'or len(h)//10*'giveup')and f"Round {len(h)}: {o}, {max(map(sum,[s,*h]))*100//sum(m)} percent maximum-fill"or f([k&sum(n)for k,*n in zip(m,[0]+s,s[1:]+m,[0]*6+s,s[6:]+[0]*6)],s,*h)
d=[]
while t:=''.join('%-6s'%input()for _ in' '*int(input())):m=[c>' 'for c in t];t in d or print(f([c>'o'for c in t]));d+=t,