//! Reading and writing PNG files.

use std::fs::File;
use std::io::{BufReader, BufWriter};

use crate::Result;

/// Red, green, blue and alpha pixels, row by row.
pub struct Picture {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// `width * height` pixels.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Reads a PNG of any colour type and depth.
    pub fn read(path: &str) -> Result<Self> {
        Ok(Self::decode(path).map_err(|why| format!("cannot read {path}: {why}"))?)
    }

    /// Writes a PNG, and says so.
    pub fn write(&self, path: &str) -> Result {
        self.encode(path).map_err(|why| format!("cannot write {path}: {why}"))?;
        println!("Wrote {path}, {} x {}", self.width, self.height);
        Ok(())
    }

    fn decode(path: &str) -> Result<Self> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        let pixel = |samples: &[u8]| match *samples {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            _ => [samples[0], samples[1], samples[2], samples[3]],
        };
        let samples = bytes[..frame.buffer_size()].chunks(frame.color_type.samples());
        let (width, height) = (frame.width as usize, frame.height as usize);
        Ok(Self { width, height, pixels: samples.map(pixel).collect() })
    }

    fn encode(&self, path: &str) -> Result {
        let file = BufWriter::new(File::create(path)?);
        let mut encoder = png::Encoder::new(file, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
