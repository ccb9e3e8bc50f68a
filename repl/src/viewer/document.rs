//! The HTML file. All that comes from the program is compressed and in base 64, so none of it can be read as markup.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

macro_rules! modules {
    ($($name:ident)*) => {
        [$((
            concat!("viewer/", stringify!($name), ".js"),
            include_str!(concat!("page/script/", stringify!($name), ".js")),
        )),*]
    };
}

const MODULES: &[(&str, &str)] = &modules!(
    camera code controls data dom feed inspector labels lanes link main math motion picture renderer scene shaders
    stage state theme timeline
);

/// Browsers cannot hold a string much longer than this.
const LONGEST_JSON: usize = 500 << 20;

pub fn write(json: &[u8], motion: &[u8], out: &mut dyn Write) -> io::Result<()> {
    if json.len() > LONGEST_JSON {
        return Err(io::Error::other("its text is more than a browser can read; narrow it with `--out-frames`"));
    }
    let style = concat!("<style>\n", include_str!("page/page.css"), "</style>");
    let blocks = block("scene-data", json)? + &block("motion-data", motion)? + &script();
    out.write_all(
        include_str!("page/page.html").replace("<!--style-->", style).replace("<!--data-->", &blocks).as_bytes(),
    )
}

fn block(id: &str, bytes: &[u8]) -> io::Result<String> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::new(4));
    packer.write_all(bytes)?;
    let text = BASE64_STANDARD.encode(packer.finish()?);
    Ok(format!("<script id=\"{id}\" type=\"application/gzip\">{text}</script>\n"))
}

/// An import map lets the modules stay as they are written, with no bundler.
fn script() -> String {
    let address = |text| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    let imports: BTreeMap<_, _> = MODULES.iter().map(|(name, text)| (name, address(text))).collect();
    let map = json!({ "imports": imports });
    format!("<script type=\"importmap\">{map}</script>\n<script type=\"module\">import \"viewer/main.js\";</script>")
}
