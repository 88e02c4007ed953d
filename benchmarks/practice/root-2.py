from decimal import*
getcontext().prec=1001
print(Decimal(2).sqrt())