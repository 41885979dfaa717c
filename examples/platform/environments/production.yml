cluster: production-eu
high_availability: true
disabled: [queue-operator-5, volume-operator-7]
