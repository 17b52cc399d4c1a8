local function settle(stiffness, drag)
  local place, speed, ticks = 1.0, 0.0, 0
  while place * place + speed * speed > 0.0001 and ticks < 5000 do
    speed = speed - (stiffness * place + drag * speed) * 0.05
    place = place + speed * 0.05
    ticks = ticks + 1
  end
  return ticks
end
local total = 0
for n = 0, 29999 do total = total + settle(1.0 + n / 3000.0, 0.2 + n % 50 / 40.0) end
print(total)
