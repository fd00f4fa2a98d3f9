package hs2

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/beltran/gohive/hiveserver"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
)

func TestRefusesBadURLsWithoutQuotingTheSecret(t *testing.T) {
	for url, want := range map[string]string{
		"hive://ann:hunter2@/db":                      "should read",
		"hive://ann:hunter2/x@host/db":                "should read",
		"hive://ann:12?hunter2@host/db":               "should read",
		"hive://ann:hunter2@host/db?ssl=true":         `unknown parameter "ssl"`,
		"hive://ann:hunter2@host/db?tls=maybe":        "one of true, false",
		"hive://ann@host/db?auth=ldap":                "needs a user and a password",
		"hive://ann:hunter2@host/db?tls_ca=absent":    "reading tls_ca",
		"hive://ann:hunter2@host/db?stale.stats=true": "stale.stats must be false",
	} {
		_, err := NewServer(warehouses.Config{URL: url}, nil, map[string]string{"stale.stats": "false"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestKerberosNeedsItsBuildTag(t *testing.T) {
	if _, err := NewServer(warehouses.Config{URL: "hive://host?auth=kerberos"}, nil, nil); (err == nil) != hasKerberos {
		t.Errorf("got %v", err)
	}
}

func TestOtherHostsGetVerifiedTLSUnlessToldOtherwise(t *testing.T) {
	for url, want := range map[string]bool{"hive://db": true, "hive://192.0.2.1?transport=http": true, "hive://db?tls=false": false,
		"hive://localhost": false, "hive://[::1]:1": false, "hive://localhost?tls=true": true} {
		server, err := NewServer(warehouses.Config{URL: url}, nil, nil)
		if err != nil || (server.tls != nil && !server.tls.InsecureSkipVerify) != want {
			t.Errorf("%s: got %v, %v", url, server.tls, err)
		}
	}
}

func TestAFailureOfTLSSaysWhatToWrite(t *testing.T) {
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	for address, want := range map[string]string{plain.Listener.Addr().String(): "tls=false", faultproxy.Untrusted(t): "tls_ca=FILE"} {
		for _, transport := range []string{"binary", "http"} {
			server, err := NewServer(warehouses.Config{URL: "hive://" + address + "?tls=true&transport=" + transport}, nil, nil)
			if err == nil {
				_, err = server.Connect(t.Context(), nil)
			}
			if err == nil || errors.Is(err, warehouses.ErrTransient) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want a lasting error with %q", transport, err, want)
			}
		}
	}
}

func TestAServerThatHangsUpAtTheSignInGetsAdvice(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			client.Close()
		}
	}()
	for _, parameters := range []string{"", "?tls=true"} {
		server, err := NewServer(warehouses.Config{URL: "hive://" + listener.Addr().String() + parameters}, nil, nil)
		if err == nil {
			_, err = server.Connect(t.Context(), nil)
		}
		if !errors.Is(err, warehouses.ErrTransient) || !strings.Contains(err.Error(), checkTransport) {
			t.Errorf("%q: got %v", parameters, err)
		}
	}
}

func integers(nulls []byte, values ...int32) *hiveserver.TColumn {
	return &hiveserver.TColumn{I32Val: &hiveserver.TI32Column{Values: values, Nulls: nulls}}
}

func twoIntegers() *pager {
	field := arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}
	return &pager{schema: arrow.NewSchema([]arrow.Field{field, field}, nil)}
}

func TestAShortBitmapMarksOnlyItsNulls(t *testing.T) {
	zeros := make([]int32, 10)
	batch, err := twoIntegers().read(&hiveserver.TRowSet{Columns: []*hiveserver.TColumn{integers([]byte{2}, zeros...), integers(nil, zeros...)}})
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Release()
	if got := batch.Column(0).String(); got != "[0 (null) 0 0 0 0 0 0 0 0]" || batch.Column(1).NullN() != 0 {
		t.Errorf("got %s and %s", got, batch.Column(1))
	}
}

func TestADamagedPageIsAnError(t *testing.T) {
	one, text := integers(nil, 1), &hiveserver.TColumn{StringVal: &hiveserver.TStringColumn{Values: []string{"1"}}}
	for name, page := range map[string]*hiveserver.TRowSet{
		"no rows":        nil,
		"packed":         {BinaryColumns: []byte{1}},
		"a lost column":  {Columns: []*hiveserver.TColumn{one}},
		"a short column": {Columns: []*hiveserver.TColumn{one, integers(nil)}},
		"another type":   {Columns: []*hiveserver.TColumn{one, text}},
		"a skipped page": {Columns: []*hiveserver.TColumn{one, one}, StartRowOffset: 256},
	} {
		if _, err := twoIntegers().read(page); err == nil || errors.Is(err, warehouses.ErrTransient) != (name == "a skipped page") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWideRowsComeInSmallPages(t *testing.T) {
	p := &pager{schema: arrow.NewSchema([]arrow.Field{{Name: "text", Type: arrow.BinaryTypes.String}}, nil)}
	wide := &hiveserver.TColumn{StringVal: &hiveserver.TStringColumn{Values: []string{strings.Repeat("x", 1<<20)}}}
	batch, err := p.read(&hiveserver.TRowSet{Columns: []*hiveserver.TColumn{wide}})
	if err != nil || p.pageRows > pageBytes>>20 {
		t.Fatalf("the next page has %d rows, %v", p.pageRows, err)
	}
	batch.Release()
}
