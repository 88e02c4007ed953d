G={(z:=y+x*1j):int(c)for y,r in enumerate(open(0))for x,c in enumerate(r[:-1])}
*Q,=D={(0,1):0,(0,1j):0}
for p,d in Q:
 for e in d,-d:
  c=D[p,d];q=p
  for n in 1,2,3:
   q+=e;c+=G.get(q,999);k=q,1+1j-d
   if D.get((q,d),999)+9>c<D.get(k,999):D[k]=c;Q+=k,
print(min(D[k]for k in D if k[0]==z))