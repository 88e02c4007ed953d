g,*b=open(0);E=enumerate
exec("b=[''.join([c,'01'[2<str([t[x-1:x+2]for t in b[y-1:y+2]]).count('1')<4+(c>'0')]][len(b)-1>y>0<x<len(r)-2]for x,c in E(r))for y,r in E(b)];"*min(int(g),18+int(g)%2))
print(*b,sep='')