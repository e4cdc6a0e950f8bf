package notice

import (
	"regexp"
	"strings"
)

var (
	// userInfo matches "user:password@" after a scheme. It is no URL parser, since people paste
	// passwords into URLs without escaping their slashes and at signs.
	userInfo = regexp.MustCompile(`^[^\s/?#:"\[]*:([^\s"@]+(?:@[^\s"/?,@]*)*)@`)
	// port matches what only looks like a password, as in oci://host:5000/image@sha256.
	port = regexp.MustCompile(`^\d{1,5}[/?#]`)
	// parameter matches a password among a URL's parameters, as JDBC drivers take it.
	parameter = regexp.MustCompile(`(?i)^[^\s"]*?[?&;](?:password|pwd)=([^\s"&;]+)`)
	masked    = regexp.MustCompile(`(?m)(^|["'=:]|\\n)\s*` + regexp.QuoteMeta(Hidden))
)

// WithoutPasswords replaces the password of each URL in a text.
func WithoutPasswords(text string) string {
	// Some JSON encoders escape each slash.
	for _, separator := range []string{"://", `:\/\/`} {
		parts := strings.Split(text, separator)
		for i := 1; i < len(parts); i++ {
			parts[i] = withoutUserPassword(withoutParameter(parts[i]))
		}
		text = strings.Join(parts, separator)
	}
	return text
}

// withoutParameter takes the text that follows a scheme. A text may be masked twice.
func withoutParameter(text string) string {
	match := parameter.FindStringSubmatchIndex(text)
	if match == nil || strings.HasPrefix(text[match[2]:], Hidden) {
		return text
	}
	return text[:match[2]] + Hidden + text[match[3]:]
}

// withoutUserPassword takes the text that follows a scheme.
func withoutUserPassword(text string) string {
	match := userInfo.FindStringSubmatchIndex(text)
	if match == nil {
		return text
	}
	from, to := match[2], match[3]
	if port.MatchString(text[from:to]) {
		return text
	}
	return text[:from] + Hidden + text[to:]
}

// HasMaskedValue reports whether a text has the stand-in where a mask would have put it: as a whole value or line, or after a name.
func HasMaskedValue(text string) bool {
	return strings.Contains(text, Hidden) && masked.MatchString(text)
}
