// Package packing keeps large bodies out of state and off the wire. It is a tfprotov6
// middleware around the plugin framework.
//
// For a large body it plans and stores a short stub, which holds the body's SHA-256 as a
// marker, and keeps the compressed body in private state. Terraform accepts a planned value
// that differs from the config only under UnsafeToUseLegacyTypeSystem, which HashiCorp
// supports for SDKv2 alone. This package is the only place that sets that flag for framework
// resources, and sets it only on a plan whose stub differs from both config and prior state.
//
// The framework walks every value many times per request, at a cost that grows with depth.
// So attributes of dynamic type pass by it: the framework sees a short handle, and the
// resource gets the value from the request's Exchange.
package packing
