-- Writes numbers and positions as a Standard of Iron map has them. The game's ground plane has the axes x and z.
local rmg = require "rmg"

local coordinates = {}

---@param number? number
---@return number?
function coordinates.round_to_hundredths(number)
  return number and rmg.round(number * 100) / 100
end

---Sets `entry.x` and `entry.z`, and returns `entry`.
---@param entry table
---@param point rmg.Point
---@return table
function coordinates.set_position(entry, point)
  entry.x = coordinates.round_to_hundredths(point[1])
  entry.z = coordinates.round_to_hundredths(point[2])
  return entry
end

return coordinates
