for n in range(3,10):
 for i in[*range(n),0]:print(" "*(n-i)+"*"*(2*i+1))
 print()