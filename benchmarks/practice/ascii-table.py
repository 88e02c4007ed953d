print('   2 3 4 5 6 7\n '+'-'*13)
for r in range(16):print('%X:'%r,*[chr(c)if c<127else'DEL'for c in range(32+r,128,16)])