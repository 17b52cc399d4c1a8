local cycles, green, amber, red = 0, {}, {}, {}
local function switch(lamp, state)
  local exit, init = lamp.state.exit, state.init
  if exit then exit(lamp) end
  lamp.state = state
  if init then init(lamp) end
end
function green.init(lamp) lamp.left = lamp.period end
function green.loop(lamp) lamp.left = lamp.left - 1; if lamp.left <= 0 then switch(lamp, amber) end end
function amber.loop(lamp) switch(lamp, red) end
function red.init(lamp) lamp.waited = 0 end
function red.loop(lamp) lamp.waited = lamp.waited + 1; if lamp.waited > lamp.period then switch(lamp, green) end end
function red.exit() cycles = cycles + 1 end
local lamps = {}
for i = 1, 2000 do lamps[i] = { state = green, period = 1 + i % 6, left = 0, waited = 0 } end
for _ = 1, 3000 do
  for i = 1, #lamps do local lamp = lamps[i]; lamp.state.loop(lamp) end
end
print(cycles)
