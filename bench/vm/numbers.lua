-- LuaJIT has no integer division and Lua 5.4 is slow without it, so each gets its own.
local digitSum = load([[
  local floor = math.floor
  return function(n)
    local sum = 0
    while n > 0 do sum = sum + n % 10; n = ]] .. (jit and "floor(n / 10)" or "n // 10") .. [[ end
    return sum
  end]])()
local function divisor(a, b)
  while b ~= 0 do a, b = b, a % b end
  return a
end
local total = 0
for n = 1, 1500000 do
  if n % 2 == 1 and digitSum(n) > 20 then total = total + divisor(n, 5040) else total = total + digitSum(n * 3) end
end
print(total)
