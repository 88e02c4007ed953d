R=range(2,37)
for n in sorted({x**y+y**x for x in R for y in R})[:107]:print(n)