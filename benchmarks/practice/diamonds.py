for n in range(1,10):
 for j in range(1-n,n):k=n-abs(j);print(' '*(10-k)+str(int('1'*k)**2))
 print()