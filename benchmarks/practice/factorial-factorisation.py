o=[]
for p in range(2,1000):
 if all(p%q for q in range(2,p)):e=sum(1000//p**k for k in range(1,10));o+=[f"{p}^{e}"if e>1else p]
print(*o,sep="*")