d={};v=0
for i in range(1000):print(v);n=i-d.get(v,i);d[v]=i;v=n