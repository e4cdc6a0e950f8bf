package chart

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/Masterminds/sprig/v3"
	"golang.org/x/crypto/bcrypt"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// fits reports whether a call with some arguments could have given a value. One that does not is made anew, so that
// a changed password reaches its hash, and a new host name its certificate. No argument has to be stored for that.
func (g Generated) fits(arguments []any) bool {
	if g.Function == "now" {
		_, err := time.Parse(time.RFC3339Nano, g.Text)
		return err == nil
	}
	return g.isDrawn() || fitting[g.Function](g, arguments)
}

// fitting has the functions that are not drawn. The template engine has checked the types of their arguments.
var fitting = map[string]func(value Generated, arguments []any) bool{
	"randInt":                  isInRange,
	"bcrypt":                   func(value Generated, arguments []any) bool { return hashes(value.Text, arguments[0]) },
	"htpasswd":                 isLoginOf,
	"encryptAES":               isCipherOf,
	"genPrivateKey":            isKeyOfType,
	"genCA":                    certifies{}.fits,
	"genCAWithKey":             certifies{key: true}.fits,
	"genSelfSignedCert":        certifies{hosts: true}.fits,
	"genSelfSignedCertWithKey": certifies{hosts: true, key: true}.fits,
	"genSignedCert":            certifies{hosts: true, authority: true}.fits,
	"genSignedCertWithKey":     certifies{hosts: true, authority: true, key: true}.fits,
}

func isInRange(value Generated, arguments []any) bool {
	number, err := strconv.Atoi(value.Text)
	from, _ := arguments[0].(int)
	to, _ := arguments[1].(int)
	return err == nil && from <= number && number < to
}

func hashes(hash string, password any) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(object.Text(password))) == nil
}

func isLoginOf(value Generated, arguments []any) bool {
	hash, isUsers := strings.CutPrefix(value.Text, object.Text(arguments[0])+":")
	return isUsers && hashes(hash, arguments[1])
}

func isCipherOf(value Generated, arguments []any) (fits bool) {
	// Sprig panics on a text that another key has encrypted.
	defer func() { _ = recover() }()
	decrypt, _ := sprig.TxtFuncMap()["decryptAES"].(func(key, cipher string) (string, error))
	plain, err := decrypt(object.Text(arguments[0]), value.Text)
	return err == nil && plain == arguments[1]
}

func isKeyOfType(value Generated, arguments []any) bool {
	headings := map[string]string{"": "RSA ", "rsa": "RSA ", "dsa": "DSA ", "ecdsa": "EC "}
	return strings.HasPrefix(value.Text, "-----BEGIN "+headings[object.Text(arguments[0])]+"PRIVATE KEY")
}

// certifies says which arguments a function takes beside the common name and the days, in this order.
type certifies struct{ hosts, authority, key bool }

func (c certifies) fits(value Generated, arguments []any) bool {
	certificate := parseCertificate(value.Text)
	if certificate == nil || certificate.Subject.CommonName != arguments[0] || isDueForRenewal(certificate) {
		return false
	}
	if c.hosts && !namesHosts(certificate, arguments[1], arguments[2]) {
		return false
	}
	if c.authority {
		authority := parseCertificate(valueOf(reflect.ValueOf(arguments[4])).Text)
		if authority == nil || certificate.CheckSignatureFrom(authority) != nil {
			return false
		}
	}
	return !c.key || isKeyOf(value.Text, object.Text(arguments[len(arguments)-1]))
}

func parseCertificate(text string) *x509.Certificate {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil
	}
	certificate, _ := x509.ParseCertificate(block.Bytes) // What cannot be read does not fit.
	return certificate
}

// isDueForRenewal holds in the last third of a certificate's life. Charts count on Helm to make one anew at each upgrade.
func isDueForRenewal(certificate *x509.Certificate) bool {
	return time.Until(certificate.NotAfter) < certificate.NotAfter.Sub(certificate.NotBefore)/3
}

func namesHosts(certificate *x509.Certificate, addresses, names any) bool {
	wantedAddresses, _ := addresses.([]any)
	wantedNames, _ := names.([]any)
	sameAddress := func(has net.IP, wanted any) bool { return has.Equal(net.ParseIP(object.Text(wanted))) }
	sameName := func(has string, wanted any) bool { return has == wanted }
	return slices.EqualFunc(certificate.IPAddresses, wantedAddresses, sameAddress) && slices.EqualFunc(certificate.DNSNames, wantedNames, sameName)
}

func isKeyOf(certificate, key string) bool {
	_, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	return err == nil
}
