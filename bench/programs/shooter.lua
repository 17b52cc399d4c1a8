local side, seed, hits, cells = 400, 3, 0, {}
local floor = math.floor

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function cell_at(x, y) return floor(x / 16) * 1000 + floor(y / 16) end

local Mover = {}
Mover.__index = Mover

local function new_mover(x, y, pace, life)
  local dx = (roll(200) - 100) / 64 * pace
  local dy = (roll(200) - 100) / 64 * pace
  return setmetatable({x = x + 0.0, y = y + 0.0, dx = dx, dy = dy, life = life}, Mover)
end

function Mover:move()
  local x, y = self.x + self.dx, self.y + self.dy
  self.x, self.y = x, y
  if x < 0 or x > side then self.dx = -self.dx end
  if y < 0 or y > side then self.dy = -self.dy end
end

function Mover:is_spent()
  self.life = self.life - 1
  local x, y = self.x, self.y
  local near = cells[cell_at(x, y)]
  for i = 1, near and #near or 0 do
    local target = near[i]
    if target.life > 0 and (target.x - x) * (target.x - x) + (target.y - y) * (target.y - y) < 9 then
      target.life = target.life - 1
      hits = hits + 1
      return true
    end
  end
  return self.life == 0
end

local drones, bullets = {}, {}
for _ = 1, 2000 do
  while #drones < 300 do drones[#drones + 1] = new_mover(roll(400), roll(400), 1, 3) end
  for turret = 1, 20 do bullets[#bullets + 1] = new_mover(turret * 19, 200, 4, 40) end
  cells = {}
  local alive, flying = {}, {}
  for i = 1, #drones do
    local drone = drones[i]
    if drone.life > 0 then
      alive[#alive + 1] = drone
      drone:move()
      local key = cell_at(drone.x, drone.y)
      local cell = cells[key]
      if cell then cell[#cell + 1] = drone else cells[key] = {drone} end
    end
  end
  for i = 1, #bullets do
    local shot = bullets[i]
    shot:move()
    if not shot:is_spent() then flying[#flying + 1] = shot end
  end
  drones, bullets = alive, flying
end
print(hits .. " " .. #bullets)
