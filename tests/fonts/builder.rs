//! Writes fonts whose one letter, A, is a block. Its width tells which face was drawn.

use std::io::Write;

type Table = (&'static str, Vec<u8>);

#[derive(Clone, Default)]
pub struct Font {
    /// Of the block, in hundredths of an em.
    width: i32,
    weight: i32,
    width_class: i32,
    is_italic: bool,
    names: Vec<(i32, String)>,
    axes: Vec<Axis>,
    colors: Vec<Table>,
}

#[derive(Clone)]
struct Axis {
    tag: &'static str,
    default: i32,
    end: i32,
    /// How much wider the block is at `end`.
    gain: i32,
}

fn shorts(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| (*number as u16).to_be_bytes()).collect()
}

fn longs(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|number| (*number as u32).to_be_bytes()).collect()
}

fn padded(mut bytes: Vec<u8>, length: usize) -> Vec<u8> {
    bytes.resize(length, 0);
    bytes
}

fn aligned(bytes: &[u8]) -> Vec<u8> {
    padded(bytes.into(), bytes.len().next_multiple_of(4))
}

impl Font {
    pub fn new(family: &str, width: i32) -> Font {
        let names = vec![(1, family.into()), (6, format!("{}-{width}", family.replace(' ', "")))];
        Font { width, weight: 400, width_class: 5, names, ..Font::default() }
    }

    pub fn weight(self, weight: i32) -> Font {
        Font { weight, ..self }
    }

    pub fn italic(self) -> Font {
        Font { is_italic: true, ..self }
    }

    pub fn condensed(self) -> Font {
        Font { width_class: 3, ..self }
    }

    /// 4 is the full name, and 16 the family of all weights and widths.
    pub fn name(mut self, id: i32, name: &str) -> Font {
        self.names.push((id, name.into()));
        self.names.sort();
        self
    }

    pub fn axis(mut self, tag: &'static str, [default, end]: [i32; 2], gain: i32) -> Font {
        self.axes.push(Axis { tag, default, end, gain });
        self
    }

    /// The block goes from red at its left to blue at its right, by version 1 of COLR.
    pub fn with_gradient(self) -> Font {
        let header = padded([padded(shorts(&[1]), 14), longs(&[34])].concat(), 34);
        let glyphs = shorts(&[0, 1, 1, 0, 10]);
        let outline = shorts(&[0xa00, 6, 1]);
        let linear = shorts(&[0x400, 16, 0, 0, self.width * 10, 0, 0, 700]);
        let stops = [vec![0], shorts(&[2, 0, 0, 0x4000, 0x4000, 1, 0x4000])].concat();
        let palette = shorts(&[0, 2, 1, 2, 0, 14, 0, 0, 0xffff, 0xff00, 0xff]);
        let paints = [header, glyphs, outline, linear, stops].concat();
        Font { colors: vec![("COLR", paints), ("CPAL", palette)], ..self }
    }

    /// The letter is this PNG, of which 10 pixels make an em.
    pub fn with_bitmap(self, png: &[u8]) -> Font {
        let strike = [shorts(&[10, 72]), longs(&[16, 16, 24 + png.len(), 0])].concat();
        let table = [shorts(&[1, 1, 0, 1, 0, 12]), strike, b"png ".into(), png.into()].concat();
        Font { colors: vec![("sbix", table)], ..self }
    }

    pub fn ttf(&self) -> Vec<u8> {
        self.placed_at(0)
    }

    pub fn woff(&self) -> Vec<u8> {
        let tables = self.tables();
        let start = 44 + 20 * tables.len();
        let mut directory = Vec::new();
        let mut body = Vec::new();
        for (tag, table) in &tables {
            let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            packer.write_all(table).unwrap();
            let packed = packer.finish().unwrap();
            let stored = if packed.len() < table.len() { &packed } else { table };
            directory.extend(tag.bytes());
            directory.extend(longs(&[start + body.len(), stored.len(), table.len(), 0]));
            body.extend(aligned(stored));
        }
        let sizes = longs(&[0x10000, start + body.len(), tables.len() << 16, self.ttf().len()]);
        [padded([b"wOFF".into(), sizes].concat(), 44), directory, body].concat()
    }

    fn placed_at(&self, offset: usize) -> Vec<u8> {
        let tables = self.tables();
        let start = offset + 12 + 16 * tables.len();
        let mut directory = shorts(&[1, 0, tables.len() as i32, 0, 0, 0]);
        let mut body = Vec::new();
        for (tag, table) in &tables {
            directory.extend(tag.bytes());
            directory.extend(longs(&[0, start + body.len(), table.len()]));
            body.extend(aligned(table));
        }
        [directory, body].concat()
    }

    fn tables(&self) -> Vec<Table> {
        let width = self.width * 10;
        let mut os2 = padded(shorts(&[0, width, self.weight, self.width_class]), 78);
        os2[63] = self.is_italic.into();
        let block =
            shorts(&[1, 0, 0, width, 700, 3, 0, 0x101, 0x101, 0, width, 0, -width, 0, 0, 700, 0]);
        let mut tables = vec![
            ("OS/2", os2),
            ("cmap", shorts(&[0, 1, 0, 3, 0, 12, 6, 12, 0, 'A' as i32, 1, 1])),
            ("head", padded(shorts(&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]), 54)),
            ("hhea", [padded(shorts(&[1, 0, 800, -200]), 34), shorts(&[2])].concat()),
            ("hmtx", shorts(&[500, 0, width, 0])),
            ("loca", shorts(&[0, 0, block.len() as i32 / 2])),
            ("maxp", padded(shorts(&[1, 0, 2, 4, 1]), 32)),
            ("name", self.name_table()),
            ("glyf", block),
        ];
        if !self.axes.is_empty() {
            tables.extend([("fvar", self.axis_table()), ("gvar", self.delta_table())]);
        }
        tables.extend(self.colors.clone());
        tables.sort();
        tables
    }

    fn name_table(&self) -> Vec<u8> {
        let count = self.names.len() as i32;
        let mut records = shorts(&[0, count, 6 + 12 * count]);
        let mut strings = Vec::new();
        for (id, name) in &self.names {
            let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_be_bytes).collect();
            records.extend(shorts(&[3, 1, 0x409, *id, name.len() as i32, strings.len() as i32]));
            strings.extend(name);
        }
        [records, strings].concat()
    }

    fn axis_table(&self) -> Vec<u8> {
        let count = self.axes.len() as i32;
        let mut table = shorts(&[1, 0, 16, 2, count, 20, 0, 4 + 4 * count]);
        for &Axis { tag, default, end, .. } in &self.axes {
            table.extend(tag.bytes());
            table.extend(shorts(&[default.min(end), 0, default, 0, default.max(end), 0, 0, 256]));
        }
        table
    }

    /// Each axis moves the block's two right corners, and the point that marks its advance.
    fn delta_table(&self) -> Vec<u8> {
        let count = self.axes.len() as i32;
        let mut headers = shorts(&[count, 4 + count * (4 + 2 * count)]);
        let mut deltas = Vec::new();
        for axis in &self.axes {
            let gain = axis.gain * 10;
            let own =
                [vec![0, 0x47], shorts(&[0, gain, gain, 0, 0, gain, 0, 0]), vec![0x87]].concat();
            let peak = |other: &Axis| {
                i32::from(other.tag == axis.tag) * (axis.end - axis.default).signum() * 0x4000
            };
            headers.extend(shorts(&[own.len() as i32, 0xa000]));
            headers.extend(shorts(&self.axes.iter().map(peak).collect::<Vec<_>>()));
            deltas.extend(own);
        }
        let glyph = aligned(&[headers, deltas].concat());
        [shorts(&[1, 0, count, 0, 0, 26, 2, 0, 0, 26, 0, 0, glyph.len() as i32 / 2]), glyph]
            .concat()
    }
}

pub fn collection(fonts: &[Font]) -> Vec<u8> {
    let start = 12 + 4 * fonts.len();
    let mut header = [b"ttcf".into(), longs(&[0x10000, fonts.len()])].concat();
    let mut body = Vec::new();
    for font in fonts {
        header.extend(longs(&[start + body.len()]));
        body.extend(font.placed_at(start + body.len()));
    }
    [header, body].concat()
}
