def f(n):return n==1if n<5else f(sum(int(d)**2for d in str(n)))
[print(x)for x in range(1,201)if f(x)]