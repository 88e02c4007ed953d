for n in range(1,8):
 e="█"+"─"*4*n+"█";s=" "*4*n;m="│"+s+"│";print(" "*(n+1)+e)
 for i in range(n):print(" "*(n-i)+"╱"+s+"╱"+" "*i+"│")
 print(e+" "*n+"│")
 for i in range(n-1):print(m+" "*n+"│")
 print(m+" "*n+"█")
 for i in range(n):print(m+" "*(n-i-1)+"╱")
 print(e+"\n")