-- For wrk. The arguments are a file with one raw request, a file of items, and a seed.
-- In the request, {uuid} becomes a new UUID, {item} a random line of the items, and {nn} four digits.
-- luacheck: globals init request done

local template, items

local function hex(digits)
  return string.format("%0" .. digits .. "x", math.random(0, 16 ^ digits - 1))
end

local fillers = {
  uuid = function()
    return hex(8) .. "-" .. hex(4) .. "-4" .. hex(3) .. "-8" .. hex(3) .. "-" .. hex(6) .. hex(6)
  end,
  nn = function()
    return math.random(1000, 9999)
  end,
  item = function()
    return items[math.random(#items)]
  end,
}

local function fill(name)
  return fillers[name]()
end

function init(args)
  template, items = assert(io.open(args[1], "rb")):read("*a"), {}
  for line in io.lines(args[2]) do
    items[#items + 1] = line
  end
  math.randomseed(tonumber(args[3]))
end

function request()
  return (template:gsub("{(%l+)}", fill))
end

function done(summary, latency)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests, failures, summary.duration, latency:percentile(50), latency:percentile(99))
end
