p=lambda n:all(n%d for d in range(2,n))
for i in range(13,1000):
 r=int(str(i)[::-1])
 if r!=i and p(i)and p(r):print(i)