
U


service.name
pay:8*2

msg
stuck2
error
eofJtttttttttttttttt