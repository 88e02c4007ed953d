from collections import*
c=Counter(a**3+b**3for a in range(1,465)for b in range(1,a+1))
for n in sorted(c):
 if c[n]>1and n<1e8:print(n)