l=list(range(1,9000,2));i=1
while i<len(l):del l[l[i]-1::l[i]];i+=1
print(*l[:1000],sep="\n")