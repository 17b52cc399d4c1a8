-- Updates in place, as a Lua programmer would, rather than making a table for each sum.
local function addScaled(at, v, factor) at.x, at.y = at.x + v.x * factor, at.y + v.y * factor end
local sparks = {}
local function advance(seconds)
  for i = 1, #sparks do
    local s = sparks[i]
    local at, heading = s.at, s.heading
    addScaled(at, heading, seconds)
    if at.x < 0 or at.x > 100 then heading.x = -heading.x; s.bounces = s.bounces + 1 end
    if at.y < 0 or at.y > 100 then heading.y = -heading.y; s.bounces = s.bounces + 1 end
  end
end
for i = 1, 500 do
  sparks[i] = { at = { x = i % 100 + 0.0, y = i % 37 + 0.0 }, heading = { x = i % 13 + 1.0, y = i % 7 - 9.0 }, bounces = 0 }
end
for _ = 1, 8000 do advance(0.125) end
local bounces = 0
for _, s in ipairs(sparks) do bounces = bounces + s.bounces end
print(bounces)
