small: &small {cpu: 1, memory: 2}
disk: &disk
  cpu: 9
  disk: 3
name: &name !Ref web
copy: *name
&key anchored: *key
after:
  <<: *small
  cpu: 4
before:
  memory: 8
  <<: *small
list: &list
  <<: [*small, *disk]
chained: {<<: *list, extra: 1}
repeated:
  <<: *small
  <<: *disk
quoted: {"<<": *small}
