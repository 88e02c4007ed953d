p=[1]+[0]*99
for k in range(1,100):
 for j in range(k,100):p[j]+=p[j-k]
for x in p:print(x)