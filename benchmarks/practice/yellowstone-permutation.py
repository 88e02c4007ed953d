import math
a=[1,2,3];u=list(range(4,9999))
while len(a)<1000:
	for k in u:
		if math.gcd(k,a[-2])>1and math.gcd(k,a[-1])<2:a+=[k];u.remove(k);break
print('\n'.join(map(str,a)))