for i in range(1,1001):
 c=0
 while i>1:i=3*i+1if i%2else i//2;c+=1
 print(c)