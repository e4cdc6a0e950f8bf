terraform import kubectl_chart.web shop/web
