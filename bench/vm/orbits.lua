local sqrt, moons = math.sqrt, {}
local function advance(seconds)
  for i = 1, #moons do
    local moon, pullX, pullY = moons[i], 0.0, 0.0
    for j = 1, #moons do
      local other = moons[j]
      local dx, dy = other.x - moon.x, other.y - moon.y
      local square = dx * dx + dy * dy + 0.5
      local pull = other.mass / (square * sqrt(square))
      pullX, pullY = pullX + dx * pull, pullY + dy * pull
    end
    moon.speedX, moon.speedY = moon.speedX + pullX * seconds, moon.speedY + pullY * seconds
  end
  for i = 1, #moons do
    local moon = moons[i]
    moon.x, moon.y = moon.x + moon.speedX * seconds, moon.y + moon.speedY * seconds
  end
end
for i = 0, 19 do moons[i + 1] = { x = i * 3.0, y = i * i % 11 + 0.0, speedX = 0.0, speedY = 0.0, mass = 1.0 + i % 4 } end
for _ = 1, 12000 do advance(0.0078125) end
print(math.floor(math.abs(moons[1].x) * 1000))
