package features_test

import (
	"os"
	"testing"

	"github.com/parity/parity/internal/testkit/suitetest"
)

func TestMain(m *testing.M) { os.Exit(suitetest.Main(m)) }
