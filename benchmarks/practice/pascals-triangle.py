r=[1]
while len(r)<21:print(*r);r=[a+b for a,b in zip([0]+r,r+[0])]