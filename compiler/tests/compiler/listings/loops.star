def total(rows, limit=-1):
  sum = 0
  for i in range(1, len(rows)):
    if i % 2 == 0 and not rows[i]:
      continue
    end
    sum += rows[i] * 3
  end
  for key, value in rows[0].items():
    if key in rows or value > limit: break
  end
  while True:
    sum, limit = limit, sum + limit
    if sum > 100000: return "%d of %d" % (sum, limit)
  end
end
