# shellcheck shell=bash
# Public projects that use ytt, each at a commit, with command lines that render it. `fetch` says what each word means.
# The files in $values and the values of flags are made up; every other file is the project's own.
: "${values:?}"

repository buildpacks-community/kpack bfa95d79a5b888311a182695041c49f5436211ae config
project kpack .
render release -f config -v kpack_version=0.17.1

repository carvel-dev/kapp-controller e4b4822224f7bd06e27787a013e3c3e997beb043 config config-dev config-release
project kapp-controller .
render dev -f config/config -f config/values-schema.yml -f config-dev -v dev.version=1.0.0-dev
render release -f config/config -f config/values-schema.yml -f config-release -v dev.version=v1.0.0

repository cloudfoundry/bosh-package-ruby-release c57d909d145d4cb09cd84b1533d02b641b260477 ci
project bosh-ruby-ci .
render pipeline -f ci/pipeline.yml -f ci/versions.yml

repository cloudfoundry/buildpacks-ci bd7107a5c61771bac742ff9c527b8b5482d9f650 pipelines
project buildpacks-ci pipelines
render cf-release -f cf-release
render dependency-builds -f dependency-builds
render java-buildpack -f buildpack/pipeline.yml -f buildpack/config.yml -f buildpack/java-values.yml
render ruby-buildpack -f buildpack/pipeline.yml -f buildpack/config.yml -f buildpack/ruby-values.yml

repository cloudfoundry/cf-for-k8s 3e13d54fb71f0938e25fb81e6023f5d9d88da648 config sample-cf-install-values.yml
project cf-for-k8s .
render sample -f config -f sample-cf-install-values.yml

repository cloudfoundry/uaa 13dc87a60ea2d4f3fc37f6b74fea5c9b86606474 k8s
project uaa k8s
render local -f templates -f addons

repository GaloyMoney/charts 8aed95d1c30d2d786dd8943c6499485ff5b47e24 ci
project galoy-charts .
render pipeline -f ci/pipeline.yml -f ci/pipeline-fragments.lib.yml -f ci/values.yml

repository GaloyMoney/galoy-infra d35218b612af008a8296af28a67d77666447d9ef ci
project galoy-infra .
render pipeline -f ci

repository kadras-io/kadras-engineering-platform f7a9e9161e8fa6a67999af088abe5bcc7ae7609d package test/unit
project kadras-platform .
render unit-values -f package/config --data-values-file test/unit/config/values.yml

repository kadras-io/package-for-cert-manager 98a6678ff3972e87116c8d0c7cbb8cf0fcaff659 package
project kadras-cert-manager .
render defaults -f package/config

repository kadras-io/package-for-flux c5860b05ce57f44678f5a1aa542a727793ff0b79 package
project kadras-flux .
render proxied -f package/config -v proxy.https_proxy=http://gateway.example:8080

repository mykso/myks a42503a453cb8839b3322795eb2b40ee5786de09 examples/default internal/myks
project myks examples/default
myks=(-f ../../internal/myks/assets/data-schema.ytt.yaml -f envs/env-data.ytt.yaml -f envs/mykso/dev/env-data.ytt.yaml)
render argocd-env "${myks[@]}" -f envs/_env/argocd -f ../../internal/myks/templates/argocd/environment.ytt.yaml
render vendir-config "${myks[@]}" -f prototypes/httpbingo/vendir

repository realm/realm-dotnet 521d915aed3399b5d835200e00be7c9c2594c37b .github/templates
project realm-workflows .github/templates
render all -f . --output-files '{out}'
render pr -f common.lib.yml -f build.lib.yml -f test.lib.yml -f pr.yml

repository UKP-SQuARE/square-core 4abea25aa249619a1a20a2eb9fdcac46af7fab73 config.yaml 'docker-compose.ytt.*'
project square-compose .
render local -f docker-compose.ytt.min.yaml -f config.yaml -v environment=local
render production -f docker-compose.ytt.yaml -f config.yaml

repository vmware-tanzu/cartographer db183fc31dd4aed345503482ed60bf0a204685a7 config hack/overlays
project cartographer .
render release --ignore-unknown-comments -f config -f hack/overlays/webhook-configuration.yaml \
  -f hack/overlays/component-labels.yaml -v version=v1.0.0 -v controller_image=images.example/cartographer

repository vmware-tanzu/carvel-ytt-library-for-kubernetes 2bf928ae88e74068c48c947fe698158fef85b535 app kubeconfig
project k8s-library .
render app -f app -v name=shop -v domain=shop.example
render kubeconfig -f kubeconfig -v address=cluster.example -v username=reader -v password=made-up

repository vmware-tanzu/community-edition fe3d3e73fac75543d83808ff3e970934b0e11c43 addons/packages
package=(-f bundle/config --ignore-unknown-comments)
project tce-antrea addons/packages/antrea/1.7.2
render defaults "${package[@]}"
project tce-calico addons/packages/calico/3.24.1
render ipv4 "${package[@]}" -v calico.config.clusterCIDR=10.32.0.0/12
project tce-contour addons/packages/contour/1.22.3
render defaults "${package[@]}"
project tce-external-dns addons/packages/external-dns/0.12.2
render ingresses "${package[@]}" --data-value-yaml 'deployment.args=[--source=ingress, --provider=inmemory]'
project tce-fluent-bit addons/packages/fluent-bit/1.9.5
render defaults "${package[@]}"
project tce-grafana addons/packages/grafana/7.5.16
render defaults "${package[@]}"
project tce-harbor addons/packages/harbor/2.6.3
render default "${package[@]}" -f test/unittest/fixtures/values/default.yaml
render s3-storage "${package[@]}" -f test/unittest/fixtures/values/default.yaml \
  -f test/unittest/fixtures/values/registry-s3-storage.yaml
project tce-pinniped addons/packages/pinniped/0.22.0
render mgmt-ldap "${package[@]}" -f bundle/examples/mc-ldap.yaml
render mgmt-oidc "${package[@]}" -f bundle/examples/mc-oidc.yaml
render workload-oidc "${package[@]}" -f bundle/examples/wlc-oidc.yaml
project tce-prometheus addons/packages/prometheus/2.37.0
render defaults "${package[@]}"
project tce-velero addons/packages/velero/1.9.2
render minio "${package[@]}" --data-value-yaml minio.deployDefaultMinio=true
project tce-vsphere-cpi addons/packages/vsphere-cpi/1.24.3
render vcenter "${package[@]}" --data-values-file "$values/vsphere-cpi.yml"

repository vmware-tanzu/pinniped 4c134a410d632339a6f477ba3089b4a9865cce68 deploy
project pinniped-concierge deploy
render defaults -f concierge
project pinniped-supervisor deploy
render defaults -f supervisor

repository vmware-tanzu/tanzu-framework b25b198b0418a061485006b051560914df87b4f5 \
  packages/{cluster-api-provider-aws,tkg-clusterclass-vsphere}
project tanzu-capa packages/cluster-api-provider-aws/bundle
render proxied -f config --ignore-unknown-comments -v capaControllerManager.httpProxy=http://gateway.example:8080
project tanzu-clusterclass packages/tkg-clusterclass-vsphere/bundle
render defaults -f config --ignore-unknown-comments

repository vmware-tanzu/tanzu-framework 0e67047773081a05b809f08ed524cfcd6aca45b0 providers
project tanzu-providers providers
cluster=(-f ytt -f config_default.yaml --data-values-file "$values/tanzu-cluster.yml")
for bom in tkg-bom-v1.4.0.yaml tkr-bom-v1.21.1.yaml; do
  cluster+=(-f "tests/unit/fixtures/$bom" --file-mark "$bom:type=text-plain")
done
render aws -f infrastructure-aws/v2.0.2/ytt -f infrastructure-aws/ytt "${cluster[@]}" -v PROVIDER_TYPE=aws
render vsphere -f infrastructure-vsphere/v1.5.3/ytt -f infrastructure-vsphere/ytt "${cluster[@]}" -v PROVIDER_TYPE=vsphere
