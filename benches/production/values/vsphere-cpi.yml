vsphereCPI:
  server: machines.example
  datacenter: north
  username: reader
  password: made-up
  insecureFlag: true
