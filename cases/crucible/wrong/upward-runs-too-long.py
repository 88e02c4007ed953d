from heapq import*
s=open(0,'rb').read();w=s.find(10)+1;c=p=0;Q=[(0,0,1),(0,0,w)];V={}
while s[p+2:]:
 c,p,d=heappop(Q)
 for e in V.get((p,d),[d,-d]):
  V[p,d]=[];t=c;q=p
  for x in s[p::e].split()[0][1:4+(e<-1)]:t+=x-48;q+=e;heappush(Q,(t,q,w+1-d))
print(c)