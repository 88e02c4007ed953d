from itertools import*
for n in range(4,9):
 for p in permutations(range(1,n+1)):
  if len({p[i]+i for i in range(n)})==n==len({p[i]-i for i in range(n)}):print(*p,sep='')