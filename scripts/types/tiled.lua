---@meta

---A Wang colour, a tile class, a tile id of the first tileset, `TILESET:ID`, `TILESET:CLASS`, a list of interchangeable
---tiles, or `false` for no tile.
---@alias rmg.TileReference string|integer|false|(string|integer)[]

---A tile layer above `terrain`.
---@class rmg.TiledLayer
---@field name string
---@field tiles table<string, rmg.TileReference> what the layer draws for each tile
---@field wang_set? string the default is the set that has most of the colours
---@field background? string the colour that stands for the layers below

---How an object is drawn: `tile` as a tile object, or `rows` in a tile layer.
---@class rmg.TiledObject
---@field tile? rmg.TileReference
---@field stretch? boolean whether the tile is scaled to the object's cells
---@field rows? rmg.TileReference[][]
---@field layer? string the tile layer of `rows`; the default is `props`

---Maps tiles and objects to the tiles of Tiled tilesets. The key `*` stands for all that have no other entry, and
---`*unwalkable` for the unwalkable tiles among them.
---@class rmg.TiledMapping
---@field tilesets string[] the paths of `.tsx` or `.tsj` files
---@field tiles? table<string, rmg.TileReference> the default is the Wang colour or tile class of the tile's name
---@field objects? table<string, rmg.TileReference|rmg.TiledObject> by type or kind; the default is that tile class
---@field layers? rmg.TiledLayer[]
---@field wang_set? string the Wang set of the layer `terrain`
---@field precedence? string[] the colours that win a corner or an edge between two cells, strongest first
---@field cell_size? integer[] a cell's width and height in pixels; the default is the first tileset's tile size
---@field hex_side_length? integer Tiled's hexagon side length in pixels; the default is half the cell

---@class rmg.TiledOptions
---@field properties? table the custom properties of the Tiled map
---@field tileset? string|rmg.TiledMapping|false replaces that of `t:tiled_tileset`; `false` selects placeholder tiles
---@field tiles? string further entries for the mapping's `tiles`, such as `grass=Desert,wall=9`
---@field link_directory? string the directory in which the map refers to the tileset files, instead of embedding them
---@field numeric_layers? boolean true writes each numeric layer as the map's property `layer_NAME`
---@field variations? rmg.Variations[] the variations of the placeholder tiles on each level
---@field tile_ids? table<string, integer> the ids of placeholder tiles; the default is derived from the name

---@class rmg.Output
local Output = {}

---Writes a Tiled map in `format` for each level, and the images of their tilesets.
---@param format "tmx"|"tmj"
---@param options? rmg.TiledOptions
---@return string[] notes what the export approximates, for `out:warn`
function Output:tiled(format, options) end
