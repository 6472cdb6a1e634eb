//! A table of text, in three notations.

pub(super) struct Table {
    pub(super) head: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn new<'a>(head: impl IntoIterator<Item = &'a str>, rows: Vec<Vec<String>>) -> Self {
        Self { head: head.into_iter().map(str::to_owned).collect(), rows }
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.head].into_iter().chain(&self.rows)
    }

    pub(super) fn text(&self) -> String {
        let width = |column: usize| self.lines().map(|row| row[column].chars().count()).max();
        let line = |row: &Vec<String>| {
            let cell = |(at, cell)| format!("  {cell:<0$}", width(at).unwrap_or(0));
            row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned() + "\n"
        };
        self.lines().map(line).collect()
    }

    pub(super) fn markdown(&self) -> String {
        let escape = |c: char| match c {
            '\\' | '|' | '<' | '>' | '&' | '[' | '*' | '`' => format!("\\{c}"),
            '\n' => " ".to_owned(),
            _ => c.to_string(),
        };
        let line = |row: &Vec<String>| {
            let cell =
                |cell: &String| format!(" {} |", cell.chars().map(escape).collect::<String>());
            format!("|{}\n", row.iter().map(cell).collect::<String>())
        };
        let rule = format!("|{}\n", " --- |".repeat(self.head.len()));
        line(&self.head) + &rule + &self.rows.iter().map(line).collect::<String>()
    }

    pub(super) fn html(&self) -> String {
        let line = |tag: &str, row: &Vec<String>| {
            let cell = |cell: &String| format!("<{tag}>{}</{tag}>", escape_html(cell));
            format!("<tr>{}</tr>\n", row.iter().map(cell).collect::<String>())
        };
        let body: String = self.rows.iter().map(|row| line("td", row)).collect();
        format!("<div class=wide><table>\n{}{body}</table></div>\n", line("th", &self.head))
    }
}

pub(super) fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
