r=[0]*99+[1]
for _ in range(100):print(''.join(' █'[c]for c in r));t=[0]+r+[0];r=[110>>t[i]*4+t[i+1]*2+t[i+2]&1for i in range(100)]