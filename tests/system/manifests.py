"""The manifests under deploy/k8s, and what Traefik's Helm chart would add to them."""

import json
import subprocess

import yaml

from harness.programs import ROOT

K8S = ROOT / "deploy/k8s"


def render(overlay):
    text = subprocess.check_output(["kubectl", "kustomize", K8S / overlay])
    return list(yaml.safe_load_all(text))


def find(objects, kind, name):
    [only] = [each for each in objects if (each["kind"], each["metadata"]["name"]) == (kind, name)]
    return only


def traefik_definitions():
    """Enough of a CRD for each kind that Traefik waits for. They accept any fields."""
    for kind in ("IngressRoute", "IngressRouteTCP", "IngressRouteUDP", "Middleware",
                 "MiddlewareTCP", "ServersTransport", "ServersTransportTCP", "TLSOption",
                 "TLSStore", "TraefikService"):
        plural = kind.lower() + "s"
        anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        yield {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
               "metadata": {"name": f"{plural}.traefik.io"},
               "spec": {"group": "traefik.io", "scope": "Namespaced",
                        "names": {"kind": kind, "plural": plural},
                        "versions": [{"name": "v1alpha1", "served": True, "storage": True,
                                      "schema": {"openAPIV3Schema": anything}}]}}


def traefik_flags(address):
    """The chart passes a provider's values on as flags of the same names."""
    values = yaml.safe_load((K8S / "traefik-values.yaml").read_text())
    return [f"--entrypoints.websecure.address={address}", "--global.checkNewVersion=false",
            "--providers.kubernetesCRD", *values["additionalArguments"],
            *(f"--providers.kubernetesCRD.{name}={json.dumps(value)}"
              for name, value in values["providers"]["kubernetesCRD"].items())]
