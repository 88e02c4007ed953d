for n in(f:=open(0)):
 b={y*6+x:c for y in range(int(n))for x,c in enumerate(next(f)[:-1])};s={p for p in b if'o'<b[p]};h=[]
 for r in range(10):
  h+=s,;s={p for p in b if len({p-1,p+1,p-6,p+6}&s)%2}
  if s in[*h,b.keys()-b]:break
 print(f"Round {r+1}: {s and['giveup','repetition'][s in h]or'empty'}, {max(map(len,h+[s]))*100//len(b)} percent maximum-fill")