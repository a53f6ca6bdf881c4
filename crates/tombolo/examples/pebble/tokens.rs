//! Tokens, and mistakes with their places.

/// What is wrong with a program, and at which byte.
pub(crate) struct Mistake(pub(crate) usize, pub(crate) String);

pub(crate) type Result<T = ()> = std::result::Result<T, Mistake>;

impl From<tombolo::expr::Error> for Mistake {
    fn from(error: tombolo::expr::Error) -> Self {
        Self(error.position().offset().unwrap_or(0), error.message().into())
    }
}

impl Mistake {
    pub(crate) fn show(&self, path: &str, source: &str) -> String {
        let Self(offset, message) = self;
        let start = source[..*offset].rfind('\n').map_or(0, |end| end + 1);
        let line = source[..start].lines().count() + 1;
        let text = source[start..].lines().next().unwrap_or("");
        let indent = source[start..*offset].replace(|letter| letter != '\t', " ");
        format!("{path}:{line}:{}: error: {message}\n{text}\n{indent}^", indent.len() + 1)
    }
}

/// A token is its text, whose first character tells its kind. The last one is empty.
#[derive(Clone, Copy)]
pub(crate) struct Token<'s> {
    pub(crate) text: &'s str,
    pub(crate) offset: usize,
}

impl Token<'_> {
    pub(crate) fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Mistake(self.offset, message.into()))
    }

    pub(crate) fn expected<T>(self, what: &str) -> Result<T> {
        match self.text {
            "" => self.fail(format!("expected {what}, but the file ends")),
            text => self.fail(format!("expected {what}, not `{text}`")),
        }
    }

    pub(crate) fn is_name(self) -> bool {
        let keywords =
            "as break continue else extern false fn for if in let new return struct true while";
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && keywords.split(' ').all(|keyword| keyword != self.text)
    }

    /// The bytes between the quotes.
    pub(crate) fn unquoted(self) -> Result<Vec<u8>> {
        let (mut bytes, mut rest) = (Vec::new(), self.text[1..self.text.len() - 1].bytes());
        while let Some(byte) = rest.next() {
            bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
                None => byte,
                Some(b'n') => b'\n',
                Some(b't') => b'\t',
                Some(b'0') => 0,
                Some(same @ (b'\\' | b'"' | b'\'')) => same,
                Some(_) => return self.fail(r#"the escapes are \n, \t, \0, \\, \" and \'"#),
            });
        }
        Ok(bytes)
    }
}

pub(crate) fn split(source: &str) -> Result<Vec<Token<'_>>> {
    let long_signs = ["...", "..", "->", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||"];
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let offset = source.len() - rest.len();
        let word_end = |from: usize| {
            let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
            from + rest.bytes().skip(from).take_while(is_inside).count()
        };
        let length = match (first, &rest.as_bytes()[word_end(0)..]) {
            _ if rest.starts_with("//") => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            ('0'..='9', [b'.', b'0'..=b'9', ..]) => word_end(word_end(0) + 1),
            _ if word_end(0) > 0 => word_end(0),
            ('"' | '\'', _) => quoted_length(rest, first)
                .ok_or_else(|| Mistake(offset, "this quote is not closed on its line".into()))?,
            _ => long_signs
                .iter()
                .find(|&it| rest.starts_with(it))
                .map_or(first.len_utf8(), |it| it.len()),
        };
        tokens.extend((!rest.starts_with("//")).then(|| Token { text: &rest[..length], offset }));
        rest = rest[length..].trim_start();
    }
    tokens.push(Token { text: "", offset: source.trim_end().len() });
    Ok(tokens)
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = true;
    let end = text.lines().next()?.find(|letter| {
        let closes = letter == quote && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        closes
    });
    end.map(|end| end + 1)
}
