g=[[0]*10for _ in range(10)]
x=y=b=0;a=1
for i in range(100):
 g[y][x]='%2d'%i
 if not(0<=x+a<10and 0<=y+b<10)or g[y+b][x+a]:a,b=-b,a
 x+=a;y+=b
for r in g:print(*r)