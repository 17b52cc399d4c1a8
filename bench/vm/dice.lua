local wins = 0
for rest = 0, 46655 do
  for first = 0, 19 do
    for second = 0, first do
      local score = first * second + rest - second * 5
      if score * 2 >= rest * first then wins = wins + 1 elseif score - first < second then wins = wins - second end
    end
  end
end
print(wins)
