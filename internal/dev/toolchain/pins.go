package toolchain

// pin is one build of a program.
type pin struct {
	// build is conda-forge's build string. A version can be built again, with another checksum.
	build string
	// sha256 is that of the executable.
	sha256 string
}

// pins holds the only programs that may be installed, by name, version and platform.
// To add one, install its package by hand, and read both values from conda-meta/*.json.
var pins = map[string]pin{
	"crane 0.21.6 linux/amd64": {
		build:  "hfc2019e_0",
		sha256: "8c441674d1e22470395633bc2affa2622fc617b67a78999f3e294cdd6682568b",
	},
	"etcd 3.4.16 linux/amd64": {
		build:  "ha8f183a_0",
		sha256: "2f41d4e180d766213eba231a2e86e3d9f6c04a37df7af0a3da6941fec8d09677",
	},
	"golangci-lint 2.12.2 linux/amd64": {
		build:  "hfc2019e_0",
		sha256: "3463f23919b438a56e9d25d9ee8e32c01a301036111a4786128a50e5ca402247",
	},
	"goreleaser 2.11.2 linux/amd64": {
		build:  "ha770c72_0",
		sha256: "9054bbe9e4cc7fa1212b0eb344b20e65e28f5858684b44028be874a1c74466c7",
	},
	"kubectl 1.34.3 linux/amd64": {
		build:  "h6950dcc_0",
		sha256: "2b517868691cbf8eb1d628969c6233f8d82ea30397e9ccac92d5cf680e8ea83a",
	},
	"helm 4.2.0 linux/amd64": {
		build:  "h519d9b9_0",
		sha256: "8101057a541c4e16ef20c83f0f4422ee36b4675219a3284125c28af66bec03ba",
	},
	"kube-apiserver 1.21.2 linux/amd64": {
		build:  "h77c71de_0",
		sha256: "d98997ae451cc811ef75fbf70fbc02959e696ecfe5fc383e7fbab5b4f759531d",
	},
	"kube-apiserver 1.34.3 linux/amd64": {
		build:  "h6950dcc_0",
		sha256: "05062aeefc3ba1cd7cf8cbd5c8a69f03655f3b034c35a61f3e2fddc20993e5bb",
	},
	"kube-controller-manager 1.21.2 linux/amd64": {
		build:  "h77c71de_0",
		sha256: "27469e879599a53dbc26bbc1c881831fdb4d70473c5ea4943e4d60022a925a9f",
	},
	"kube-controller-manager 1.34.3 linux/amd64": {
		build:  "h6950dcc_0",
		sha256: "ad5d27036dbfc02ba7b512ff7e3b924e38702a2366ca0dc2628de195ef8d77d9",
	},
	"terraform 1.3.9 linux/amd64": {
		build:  "ha8f183a_0",
		sha256: "4b8188f13e503c2ccd765a28a378e73ba4ff4da7141a4b1116fa26688d63eeba",
	},
	"terraform 1.15.5 linux/amd64": {
		build:  "h76a2195_0",
		sha256: "04860f1c428f0e9fd6003ff2d8393532051eaa3e8c5ae89e1000c7df9ca0b320",
	},
	"terraform-provider-helm 2.17.0 linux/amd64": {
		build:  "h520bb56_0",
		sha256: "410855859464ddc1682898df5da9db4b503e2f6d02baf5aee0549175c4dfc4ed",
	},
	"terraform-provider-helm 3.1.2 linux/amd64": {
		build:  "h520bb56_0",
		sha256: "8b31da2461781dc5eddd5a78b64a5d0101d0fd0652450fe0340f0834f29ee4f3",
	},
	"terraform-provider-kubectl 2.1.3 linux/amd64": {
		build:  "h520bb56_1",
		sha256: "f52bd42a04bb4f6959f1434a1832b9321683f38028bc0571f6f9b23fbfcc10a0",
	},
	"terraform-provider-kubernetes 2.38.0 linux/amd64": {
		build:  "h520bb56_0",
		sha256: "9be55142565deae852b01e5290da4629f406402183235c57b125eb558245c5e3",
	},
	"terraform-provider-kubernetes 3.1.0 linux/amd64": {
		build:  "h520bb56_0",
		sha256: "ae3f0cb5c4b59b5c801a6da072f0533fe6a6fa2bc5b7dfadb0e354d912647d12",
	},
	"tofu 1.11.5 linux/amd64": {
		build:  "ha770c72_0",
		sha256: "3134ad6622c0075c5b2a85f1a329b55c843a21c7f7686b5f05aec829e8cf741a",
	},
}
