from math import gcd
for _,a,b in sorted((a/b,a,b)for b in range(1,51)for a in range(b+1)if gcd(a,b)==1):print(f'{a}/{b}')