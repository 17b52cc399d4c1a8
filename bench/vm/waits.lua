local paces, yield, resume = 0, coroutine.yield, coroutine.resume
local function pace(steps)
  for i = 1, steps do paces = paces + i; yield(1) end
end
local sentries, due = {}, {}
for i = 1, 1000 do
  sentries[i], due[i] = coroutine.create(function() while true do pace(5); yield(3) end end), 0
end
for frame = 0, 3000 do
  for i = 1, #sentries do
    if due[i] <= frame then
      local _, frames = resume(sentries[i])
      due[i] = frame + frames
    end
  end
end
print(paces)
